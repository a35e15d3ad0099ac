//! t-SNE: embeddings laid out in a plane.
