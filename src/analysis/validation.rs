//! How the model fares on regions whose unit is known.
