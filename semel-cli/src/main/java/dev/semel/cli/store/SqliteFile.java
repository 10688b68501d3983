package dev.semel.cli.store;

import dev.semel.cli.shell.Failure;
import dev.semel.cli.shell.Misuse;
import dev.semel.jdbc.JdbcStore;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** A store in a SQLite file. */
record SqliteFile(Path file) implements Location {

    /** Reads what follows {@code sqlite:}, which is a path as the shell knows it, not percent-encoded. */
    static SqliteFile parse(String rest) {
        String path = rest.replaceFirst("^(file:)?(//)?", "");
        if (path.isEmpty() || path.equals(":memory:")) {
            throw new Misuse("Name a file, as in sqlite:semel.db. For a store in memory, give memory:");
        }
        if (path.contains("?")) {
            throw new Misuse("A SQLite store takes no options: Semel chooses those that make it durable");
        }
        try {
            return new SqliteFile(Path.of(path));
        } catch (InvalidPathException e) {
            throw new Misuse("This system cannot have such a path: " + e.getReason());
        }
    }

    @Override
    public OpenStore open(boolean create) {
        if (!create && Files.notExists(file)) {
            throw new Failure("There is no SQLite file " + file.toAbsolutePath() + ". Name the store with --store");
        }
        return new OpenStore(JdbcStore.sqlite(file));
    }

    @Override
    public String toString() {
        return "sqlite:" + file.toAbsolutePath();
    }
}
