//! Tiles, autoencoders and novelty.
