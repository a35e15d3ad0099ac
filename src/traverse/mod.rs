//! Sites, costs, planners and simulated traverses.
