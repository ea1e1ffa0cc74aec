//! The OpenCL backend. The tests that are ignored need a real driver.
#![allow(unsafe_code)]

mod conformance;
