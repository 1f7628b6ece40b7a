/* A library that only the vendor's namespace can find. */
int vendor_only;
