package dev.semel.torture.harness;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A run's files: data, which is always deleted when the run ends, and logs, which stay if it failed. */
public record Workspace(Path data, Path logs) implements AutoCloseable {

    public static Workspace create(String name, Path logRoot) throws IOException {
        return new Workspace(
                Files.createTempDirectory("semel-torture-"),
                Files.createTempDirectory(Files.createDirectories(logRoot), name + "-")
                        .toAbsolutePath());
    }

    public Path logFile(String name) {
        return logs.resolve(name + ".log");
    }

    public void log(String name, List<String> lines) {
        try {
            Files.write(logFile(name), lines, CREATE, APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void deleteLogs() throws IOException {
        delete(logs);
    }

    @Override
    public void close() throws IOException {
        delete(data);
    }

    private static void delete(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
