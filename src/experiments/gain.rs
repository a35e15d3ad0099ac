//! Figure 3 of Candela et al.
