// The twins of the kernels in ../../src/suite, as one would write them in C: 32-bit indices and no
// bounds checks.

#include "dialect.h"

#include "held_out.h"
#include "llm.h"
#include "polybench.h"
#include "rodinia.h"
#include "shoc.h"
