fn main() -> std::process::ExitCode {
    defrost::run()
}
