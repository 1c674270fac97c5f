//! Tests of the whole product, against the real program, real Postgres and real sockets. They form one binary, so that
//! they link once.

mod jobs;
mod methods;
mod review;
#[allow(dead_code)]
mod support;
