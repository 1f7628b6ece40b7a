/* A library whose constructor and destructor call back into the program, with the dynamic linker's
 * lock held. */
void in_constructor(void);
void in_destructor(void);

__attribute__((constructor)) static void construct(void) { in_constructor(); }
__attribute__((destructor)) static void destruct(void) { in_destructor(); }
