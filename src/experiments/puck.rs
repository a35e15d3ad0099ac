//! Table I and Figure 3 of Puck et al.
