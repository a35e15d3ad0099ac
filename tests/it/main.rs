//! Tests against real data and independent answers, in one binary so that they link once.

mod support;

mod table;

mod geo;

mod belief;

mod scene;

mod spectra;

mod traverse;

mod samples;
