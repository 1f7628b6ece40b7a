//! Real programs give the same results as on ocl-icd.
