/// Enough for the deepest nesting that any reader allows, in a build without optimisation.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a stack that is deep enough for all input within the limits, on any platform.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let result = thread.expect("the system can start a thread").join();
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
