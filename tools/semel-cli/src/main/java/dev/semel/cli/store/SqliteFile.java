package dev.semel.cli.store;

import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.UsageException;
import dev.semel.jdbc.JdbcStore;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A store in a SQLite file. */
record SqliteFile(Path file, SemelOptions own) implements StoreLocation {

    SqliteFile(Path file) {
        this(file, SemelOptions.removeFrom(new HashMap<>()));
    }

    /** Reads what follows {@code sqlite:}, which is a plain path, not percent-encoded. */
    static SqliteFile parse(String rest) {
        String[] parts = rest.replaceFirst("^(file:)?(//)?", "").split("\\?", 2);
        String path = parts[0];
        if (path.isEmpty() || path.equals(":memory:")) {
            throw new UsageException("Name a file, as in sqlite:semel.db. For a store in memory, give memory:");
        }
        Map<String, String> options = SqlUrl.SYNTAX.options(parts.length == 2 ? parts[1] : "", value -> value);
        SemelOptions own = SemelOptions.removeFrom(options);
        if (!options.isEmpty()) {
            throw new UsageException("A SQLite store takes no options except " + SemelOptions.NAMES
                    + ": Semel sets the others, to make it durable");
        }
        try {
            return new SqliteFile(Path.of(path), own);
        } catch (InvalidPathException e) {
            throw new UsageException("The path is not valid on this system: " + e.getReason());
        }
    }

    @Override
    public OpenStore open(boolean create, Optional<Duration> timeout) {
        if (!create && Files.notExists(file)) {
            throw new CommandFailedException(
                    "There is no SQLite file " + file.toAbsolutePath() + ". Name the store with --store");
        }
        return new OpenStore(own.applyTo(JdbcStore.sqliteBuilder(file), timeout).build());
    }

    @Override
    public String toString() {
        return "sqlite:" + file.toAbsolutePath();
    }
}
