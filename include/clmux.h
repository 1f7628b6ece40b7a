/* clmux's own C API. SPDX-License-Identifier: MIT OR Apache-2.0 */

#ifndef CLMUX_H
#define CLMUX_H

/* Made by `make header` from src/exports/clmux.rs: edit that instead. */

#include <stddef.h>
#include <stdint.h>

/* The name to give clGetExtensionFunctionAddress. */
#define CLMUX_GET_REPORT "clmuxGetReport"

/**
 * Gives the start-up report: every place searched, every driver and layer, and why any was
 * skipped, with the fix. It is UTF-8 text, one line each, for people: its wording may change.
 *
 * Get the function from `clGetExtensionFunctionAddress(CLMUX_GET_REPORT)`, which gives NULL on any
 * other loader, and works with no platform. It answers as `clGet*Info` does: `*size_ret` gets the
 * size with the final NUL, and `text` the report. Either may be NULL. Any thread may call it.
 *
 * Returns `CL_SUCCESS`; `CL_INVALID_VALUE` if `text` is not NULL and `size` is too small; or
 * `CL_INVALID_OPERATION` to a driver or layer that asks during start-up.
 */
typedef int32_t (*clmuxGetReport_fn)(size_t size, char *text, size_t *size_ret);

#endif  /* CLMUX_H */
