/* OpenMP's runtime for devices. It is compiled with each program, and inlined into its kernels.
 *
 * The names that start with `__kmpc_` are what clang and flang call. Those that start with `__offload_omp_` are what
 * the front end calls in their place. */

#include "state.h"

#include "fortran.h"
#include "heap.h"
#include "library.h"
#include "locks.h"
#include "loops.h"
#include "parallel.h"
#include "reductions.h"
#include "tasks.h"
