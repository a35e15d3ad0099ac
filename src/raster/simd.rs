/// Runs `work`, which must be `#[inline(always)]`, with the widest vectors that the processor has.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    // Without the bound a closure would be called through a shim, which is not inlined.
    pulp::Arch::new().dispatch(work)
}
