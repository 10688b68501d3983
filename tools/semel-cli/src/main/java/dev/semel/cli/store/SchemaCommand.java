package dev.semel.cli.store;

import dev.semel.cli.shell.Misuse;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.Values;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import java.util.List;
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
            description = "postgresql, mysql, mariadb, sqlite or h2.")
    Dialect dialect;

    @Option(
            names = "--table-prefix",
            paramLabel = "PREFIX",
            defaultValue = SqlDatabase.DEFAULT_PREFIX,
            description = "What the tables' names start with. Add the same to the store's URL, as"
                    + " ?table-prefix=PREFIX. Default: ${DEFAULT-VALUE}")
    String tablePrefix;

    @Option(names = "--outbox", description = "Print the outbox's tables instead of the store's.")
    boolean outbox;

    /** The command, before its flags are read. */
    public SchemaCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        Misuse.blaming(
                        "--table-prefix",
                        () -> outbox ? Outbox.schema(dialect, tablePrefix) : JdbcStore.schema(dialect, tablePrefix))
                .lines()
                .forEach(terminal::println);
    }

    static final class Dialects implements ITypeConverter<Dialect> {
        @Override
        public Dialect convert(String name) {
            return name.equalsIgnoreCase("postgres")
                    ? Dialect.POSTGRESQL
                    : Values.choice(name, List.of(Dialect.values()));
        }
    }
}
