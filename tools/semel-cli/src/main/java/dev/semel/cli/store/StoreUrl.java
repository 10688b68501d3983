package dev.semel.cli.store;

import dev.semel.cli.shell.PasswordFilter;
import dev.semel.cli.shell.ShellWords;
import dev.semel.cli.shell.UsageException;
import dev.semel.internal.StoreTimeouts;
import dev.semel.redis.RedisStore;
import dev.semel.store.MemoryStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The value of {@code --store}. Neither {@link #toString()} nor any error holds its password. */
public final class StoreUrl {
    public static final String FLAG = "--store";

    /** The forms of a URL, for the footer of a command's help. */
    public static final String HELP = "%nStore URLs:"
            + "%n  sqlite:PATH    memory:    jdbc:..."
            + "%n  postgresql://USER:PASSWORD@HOST:PORT/DATABASE    mysql://...    mariadb://..."
            + "%n  redis://HOST:PORT    rediss://...    redis-cluster://...    redis-sentinel://...#PRIMARY"
            + "%nSEMEL_STORE does the same as --store, and keeps a password out of the process list.";

    /** The gateway's store, and so the one that {@code keys} looks in, unless another is named. */
    public static final String DEFAULT = "sqlite:semel.db";

    private static final Pattern SCHEME = Pattern.compile("(?i)((?:jdbc:)?[a-z][a-z0-9-]*):(.*)", Pattern.DOTALL);
    private static final Pattern USER_WITHOUT_PASSWORD = Pattern.compile("(?i)[a-z0-9]+://[\\w.-]+@[^@]*");

    private final String text;
    private final StoreLocation location;

    private StoreUrl(String text, StoreLocation location) {
        this.text = text;
        this.location = location;
    }

    /** Reads a URL, without connecting. */
    public static StoreUrl parse(String url) {
        String text = url.strip();
        Matcher parts = SCHEME.matcher(text);
        String scheme = parts.matches() ? parts.group(1).toLowerCase(Locale.ROOT) : "";
        StoreLocation location = switch (scheme) {
            case "memory" -> Memory.parse(parts.group(2));
            case "sqlite", "jdbc:sqlite" -> SqliteFile.parse(parts.group(2));
            case "postgres" -> SqlUrl.plain(SqlDriver.POSTGRESQL, parts.group(2));
            case "redis", "rediss", "redis-cluster", "rediss-cluster", "redis-sentinel", "rediss-sentinel" ->
                new Redis(text);
            default ->
                scheme.startsWith("jdbc:")
                        ? SqlUrl.jdbc(scheme.substring("jdbc:".length()), parts.group(2))
                        : SqlUrl.plain(SqlDriver.ofScheme(scheme).orElseThrow(StoreUrl::unknownScheme), parts.group(2));
        };
        return new StoreUrl(text, location);
    }

    private static UsageException unknownScheme() {
        String servers =
                Stream.of(SqlDriver.values()).map(driver -> driver + "://, ").collect(Collectors.joining());
        return new UsageException("Give a URL that starts with sqlite:, memory:, " + servers
                + "redis://, rediss://, redis-cluster://, redis-sentinel:// or jdbc:");
    }

    /** Returns the URL of a SQLite file. */
    public static StoreUrl of(Path file) {
        return new StoreUrl("sqlite:" + file, new SqliteFile(file));
    }

    /** Opens the store, and creates its file or tables if they are missing. */
    public OpenStore open() {
        return UsageException.forFlag(FLAG, () -> location.open(true, Optional.empty()));
    }

    /** Opens the store as {@link #open()} does, for an engine with this store timeout. */
    public OpenStore open(Duration timeout) {
        return UsageException.forFlag(FLAG, () -> location.open(true, Optional.of(timeout)));
    }

    /** Opens a store that must be there already, so that a mistyped name is not taken for an empty store. */
    public OpenStore openExisting() {
        return UsageException.forFlag(FLAG, () -> location.open(false, Optional.empty()));
    }

    /** Returns whether the store is in this process's memory. */
    public boolean isInMemory() {
        return location instanceof Memory;
    }

    /** Returns whether this URL was read from {@code url}. */
    public boolean isWritten(String url) {
        return text.equals(url.strip());
    }

    /** Returns the URL as a word of a shell command, unless it may hold a password. */
    public Optional<String> shellWord() {
        boolean credentials = text.contains("@")
                && !(location instanceof SqliteFile)
                && !(location instanceof SqlDatabase
                        && USER_WITHOUT_PASSWORD.matcher(text).matches());
        return credentials || PasswordFilter.mayContainPassword(text)
                ? Optional.empty()
                : Optional.of(ShellWords.quote(text));
    }

    StoreLocation location() {
        return location;
    }

    /** Returns where the store is, without credentials or options. */
    @Override
    public String toString() {
        return location.toString();
    }

    private record Memory() implements StoreLocation {
        static Memory parse(String rest) {
            if (!rest.isEmpty() && !rest.equals("//")) {
                throw new UsageException("Write memory: with nothing after it");
            }
            return new Memory();
        }

        @Override
        public OpenStore open(boolean create, Optional<Duration> timeout) {
            return new OpenStore(MemoryStore.create());
        }

        @Override
        public String toString() {
            return "memory:";
        }
    }

    /** The Redis store reads its own URLs. */
    private record Redis(String url) implements StoreLocation {
        private static final String HOST = "(?:\\[[\\w:.]++]|[\\w.-]++)(?::\\d{1,5})?";

        /** What may be shown of a well-formed URL. In any other, the password could be anywhere. */
        private static final Pattern SHOWN = Pattern.compile("(?is)(?!.*password=[^@]*+@)([\\w-]+://)(?:.*@)?+(" + HOST
                + "(?:," + HOST + ")*+(?:/\\d*+)?)(?:\\?[^#]*+)?(#[\\w.-]+|)");

        @Override
        public OpenStore open(boolean create, Optional<Duration> timeout) {
            RedisStore.Builder store = RedisStore.builder(url);
            timeout.flatMap(semels -> StoreTimeouts.forRedis(semels, url)).ifPresent(store::timeout);
            return new OpenStore(store.build());
        }

        @Override
        public String toString() {
            Matcher shown = SHOWN.matcher(url);
            return shown.matches() ? shown.group(1) + shown.group(2) + shown.group(3) : "redis:";
        }
    }
}
