//! Tests of the whole product, against the real program, real Postgres and real sockets. They form one binary, so that
//! they link once.

mod methods;
mod review;
