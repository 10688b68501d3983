package dev.semel.cli.id;

import dev.semel.cli.shell.OutputFields;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import dev.semel.id.SnowflakeLayout;
import dev.semel.id.Uuids;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code semel id decode}. */
@Command(name = "decode", description = "Show the time in an ID, and a Snowflake's other parts.")
@SuppressWarnings("NullAway.Init") // Picocli sets the flags.
final class DecodeCommand implements Runnable {
    private static final Pattern UUID_SYNTAX = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private final Terminal terminal;

    @Parameters(paramLabel = "ID", description = "A Snowflake or a version 7 UUID.")
    String id;

    @Option(
            names = "--epoch",
            paramLabel = "EPOCH",
            converter = EpochConverter.class,
            description = "The start of a Snowflake's time: twitter, discord, or milliseconds since 1970."
                    + "%nDefault: the start of 2025, as for `semel id new`")
    SnowflakeLayout layout = SnowflakeLayout.classic();

    @Option(names = "--json", description = "Print one JSON object, with the ID as a string.")
    boolean json;

    DecodeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        String text = id.strip();
        OutputFields fields = UUID_SYNTAX.matcher(text).matches() ? uuid(UUID.fromString(text)) : snowflake(text);
        fields.print(terminal, json);
    }

    private static OutputFields uuid(UUID uuid) {
        Instant time = UsageException.forFlag("ID", () -> Uuids.timeOf(uuid));
        return new OutputFields()
                .add("id", uuid.toString())
                .add("kind", "uuid7")
                .add("time", time);
    }

    private OutputFields snowflake(String text) {
        if (!text.matches("\\d{1,19}") || new BigInteger(text).bitLength() >= Long.SIZE) {
            throw new UsageException("ID: Give a Snowflake, which is 0 to " + Long.MAX_VALUE + ", or a version 7 UUID");
        }
        long number = Long.parseLong(text);
        SnowflakeLayout.Parts parts = layout.decode(number);
        return new OutputFields()
                .add("id", Long.toString(number))
                .add("kind", "snowflake")
                .add("time", parts.time())
                .add("dataCentre", parts.dataCentre())
                .add("worker", parts.worker())
                .add("sequence", parts.sequence());
    }

    static final class EpochConverter implements ITypeConverter<SnowflakeLayout> {
        private static final long MAX_EPOCH_MILLIS =
                Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

        @Override
        public SnowflakeLayout convert(String text) {
            String epoch = text.strip().toLowerCase(Locale.ROOT);
            return switch (epoch) {
                case "twitter" -> SnowflakeLayout.twitter();
                case "discord" -> SnowflakeLayout.discord();
                default -> {
                    if (!epoch.matches("\\d{1,18}") || Long.parseLong(epoch) > MAX_EPOCH_MILLIS) {
                        throw new UsageException(
                                "Give twitter, discord, or milliseconds since 1970, from 0 to " + MAX_EPOCH_MILLIS);
                    }
                    yield SnowflakeLayout.classic().withEpoch(Instant.ofEpochMilli(Long.parseLong(epoch)));
                }
            };
        }
    }
}
