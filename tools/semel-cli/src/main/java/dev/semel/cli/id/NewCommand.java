package dev.semel.cli.id;

import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.FlagValues;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import dev.semel.cli.store.OpenStore;
import dev.semel.cli.store.StoreUrl;
import dev.semel.id.Sequence;
import dev.semel.id.Snowflake;
import dev.semel.id.Uuids;
import dev.semel.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** {@code semel id new}. */
@Command(name = "new", description = "Print new IDs, one per line.", footer = StoreUrl.HELP)
final class NewCommand implements Runnable {
    private static final String SEQUENCE_NAME = "default";
    private static final long MAX_SEGMENT_SIZE = 1_000_000;

    enum Kind {
        SNOWFLAKE,
        UUID7,
        UUID4,
        SEQUENCE
    }

    private final Terminal terminal;

    @Option(
            names = "--kind",
            paramLabel = "KIND",
            converter = KindConverter.class,
            description = "snowflake, uuid7, uuid4 or sequence. Default: snowflake")
    Kind kind = Kind.SNOWFLAKE;

    @Option(names = "--count", paramLabel = "N", description = "How many IDs to print. Default: 1")
    long count = 1;

    @Option(
            names = StoreUrl.FLAG,
            paramLabel = "URL",
            description = "Snowflakes and sequence numbers are unique among all runs that share this store."
                    + "%nDefault: this user's ~/.local/state/semel/ids.db")
    @Nullable
    StoreUrl store;

    NewCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        if (count < 1) {
            throw new UsageException("--count: The count is 1 to " + Long.MAX_VALUE + ", not " + count);
        }
        switch (kind) {
            case UUID7 -> print(() -> Uuids.v7().toString());
            case UUID4 -> print(() -> Uuids.v4().toString());
            case SNOWFLAKE -> {
                try (OpenStore open = open();
                        Snowflake ids = Snowflake.builder(open.store()).build()) {
                    print(() -> Long.toString(ids.next()));
                }
            }
            case SEQUENCE -> {
                try (OpenStore open = open()) {
                    Sequence numbers = sequence(open.store());
                    print(() -> Long.toString(numbers.next()));
                }
            }
        }
    }

    private void print(Supplier<String> ids) {
        for (long i = 0; i < count; i++) {
            terminal.println(ids.get());
        }
    }

    /** Numbers that are reserved but not printed are lost, so a segment is never larger than the count. */
    private Sequence sequence(Store store) {
        Sequence.Builder sequence = Sequence.builder(store, SEQUENCE_NAME);
        long segment = Math.min(count, MAX_SEGMENT_SIZE);
        return (count == 1 ? sequence.strict() : sequence.segmentSize(segment, segment)).build();
    }

    private OpenStore open() {
        if (store == null) {
            return StoreUrl.of(defaultStoreFile()).open();
        }
        if (store.isInMemory()) {
            terminal.printMessage("With memory: as the store, another run can print the same IDs");
        }
        return store.open();
    }

    /** Returns a file that belongs to the user. With one file in each working directory, two runs could print the same IDs. */
    private Path defaultStoreFile() {
        Map<String, String> environment = terminal.environment();
        Path state = Path.of(environment.getOrDefault("XDG_STATE_HOME", ""));
        if (!state.isAbsolute()) {
            state = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".local", "state");
        }
        if (!state.isAbsolute()) {
            throw new CommandFailedException(
                    "This user has no home directory to keep the IDs' store in. Name a store with --store");
        }
        Path directory = state.resolve("semel");
        try {
            return Files.createDirectories(directory).resolve("ids.db");
        } catch (IOException e) {
            throw new CommandFailedException(
                    "Could not create " + directory + " for the IDs' store. Name another with --store");
        }
    }

    static final class KindConverter implements ITypeConverter<Kind> {
        @Override
        public Kind convert(String name) {
            return FlagValues.choice(name, List.of(Kind.values()));
        }
    }
}
