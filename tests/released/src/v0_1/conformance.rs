//! `offload-conformance` 0.1.0.

use offload_conformance::suite as _;
