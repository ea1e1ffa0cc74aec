/* <inttypes.h> for kernels, which have its types and no `printf`. */

#include <stdint.h>
