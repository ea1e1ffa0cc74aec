pub(crate) const STAND_IN_VARIABLE: &str = "OFFLOAD_TEST_C_STAND_IN";
