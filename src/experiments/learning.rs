//! Figure 7 of Candela et al.
