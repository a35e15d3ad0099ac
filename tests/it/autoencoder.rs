//! Tests of autoencoder.
