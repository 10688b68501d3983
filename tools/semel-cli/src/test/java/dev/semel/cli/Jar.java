package dev.semel.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The packaged jar, run in a test's own directory. That is its temporary directory too, for what a kill leaves. */
public record Jar(Path directory, String heap) {
    static final Path FILE =
            Path.of(System.getProperty("semel.jar", "target/semel.jar")).toAbsolutePath();

    public Jar(Path directory) {
        this(directory, "-Xmx512m");
    }

    public ProcessBuilder command(List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                heap,
                "-Djava.io.tmpdir=" + directory,
                "-jar",
                FILE.toString()));
        command.addAll(arguments);
        return isolated(new ProcessBuilder(command).directory(directory.toFile()));
    }

    public Run run(String... arguments) {
        return Run.of(command(List.of(arguments)));
    }

    /** Leaves out the variables of whoever runs the tests that would change the command or its output. */
    public static ProcessBuilder isolated(ProcessBuilder command) {
        command.environment()
                .keySet()
                .removeIf(name -> name.matches("SEMEL_.*|.*JAVA_.*OPT.*|CLICOLOR.*|(?i).*_proxy"));
        return command;
    }
}
