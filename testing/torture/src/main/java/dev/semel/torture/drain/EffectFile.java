package dev.semel.torture.drain;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Where the effects go without SQL: both nodes append a line for each. Nothing there stops a second one. */
record EffectFile(Path file) {

    void add(int operation) throws IOException {
        Files.writeString(file, operation + "\n", APPEND);
    }

    IntStream read() {
        try {
            return Files.readAllLines(file).stream().mapToInt(Integer::parseInt);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
