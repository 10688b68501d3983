package dev.semel.cli.store;

import dev.semel.cli.shell.FlagValues;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** {@code semel schema}. */
@Command(
        name = "schema",
        description = "Print the SQL that creates a store's tables, for a migration tool.",
        customSynopsis = "semel schema --dialect NAME [OPTIONS]")
@SuppressWarnings("NullAway.Init") // Picocli sets the flags.
public final class SchemaCommand implements Runnable {
    private final Terminal terminal;

    @Option(
            names = "--dialect",
            paramLabel = "NAME",
            required = true,
            converter = Dialects.class,
            completionCandidates = Dialects.class,
            description = "One of ${COMPLETION-CANDIDATES}.")
    Dialect dialect;

    @Option(
            names = "--table-prefix",
            paramLabel = "PREFIX",
            defaultValue = SemelOptions.DEFAULT_TABLE_PREFIX,
            description = "What the tables' names start with. Add the same to the store's URL, as"
                    + " ?table-prefix=PREFIX. Default: ${DEFAULT-VALUE}")
    String tablePrefix;

    @Option(names = "--outbox", description = "Print the outbox's tables instead of the store's.")
    boolean outbox;

    public SchemaCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        UsageException.forFlag(
                        "--table-prefix",
                        () -> outbox ? Outbox.schema(dialect, tablePrefix) : JdbcStore.schema(dialect, tablePrefix))
                .lines()
                .forEach(terminal::println);
    }

    /** Lists and reads the names of the dialects. */
    static final class Dialects implements Iterable<String>, ITypeConverter<Dialect> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(Dialect.values())
                    .map(dialect -> dialect.name().toLowerCase(Locale.ROOT))
                    .iterator();
        }

        @Override
        public Dialect convert(String name) {
            return name.equalsIgnoreCase("postgres")
                    ? Dialect.POSTGRESQL
                    : FlagValues.choice(name, List.of(Dialect.values()));
        }
    }
}
