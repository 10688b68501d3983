package dev.semel.cli;

import static dev.semel.cli.Run.semel;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.shell.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class UsageTest {
    /** A store that cannot be opened, so that a flag which is wrongly accepted starts no gateway. */
    private static final Map<String, String> NO_STORE = Map.of("SEMEL_STORE", "sqlite:no/such/directory/semel.db");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            prxy                                   | There is no command "prxy". Name a command: demo, proxy
            keys                                   | Name a command: list, show, resolve, resume, undo, abandon, purge
            keys show                              | ID is needed
            keys list extra                        | An argument belongs to no flag
            keys list --state lost                 | --state: Give one of running, in-doubt, interrupted, queued, due, parked, undoing, completed, cancelled, undone
            keys list --state absent               | --state: Give one of
            keys list --state                      | --state STATE is needed
            proxy                                  | --upstream URL is needed
            proxy --upstrem http://127.0.0.1       | There is no flag --upstrem. Did you mean --upstream
            proxy --upstream 127.0.0.1:3000        | --upstream: Give a URL
            proxy --upstream localhost:3000        | --upstream: The upstream must be an http or https URL
            demo --listen 127.0.0.1:65536          | --listen: A port is 0 to 65535
            proxy --upstream http://127.0.0.1 --admin 0.0.0.0:0 | so the admin port needs a token
            demo --listen ::1:80                   | --listen: Give HOST:PORT
            schema                                 | --dialect NAME is needed
            schema --dialect oracle                | --dialect: Give one of sqlite, postgresql, mysql, mariadb, h2
            schema --dialect h2 --table-prefix a;b | --table-prefix:
            id new --count 0                       | --count: The count is 1 to
            id new --count 9223372036854775808     | --count: Give a whole number, at most
            id new --kind ulid                     | --kind: Give one of snowflake, uuid7, uuid4, sequence
            id decode 9223372036854775808          | 0 to 9223372036854775807
            id decode -1                           | 0 to 9223372036854775807
            id decode 1 --epoch -5                 | from 0 to 253402300799999
            id decode 1 --epoch 253402300800000    | from 0 to 253402300799999
            id decode 9f1c1d1e-6a1b-4c2d-8e3f-0a1b2c3d4e5f | is not a version 7 UUID
            """)
    void wrongUsageGetsOneClearLine(String command, String message) {
        assertThat(semel(NO_STORE, command.split(" ")).usageError()).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --lease 30                             | --lease: Give a duration, such as 500ms
            --lease 1ms                            | --lease: The lease must be from 100ms to 24h
            --lease 1s --lease 2s                  | --lease is given twice
            --retention 0s                         | --retention: The retention must be from 1ms to
            --retention 999999999999d              | --retention: The retention must be from 1ms to
            --wait 2d                              | --wait:
            --upstream-timeout 0s                  | --upstream-timeout:
            --settle 2d                            | --settle:
            --namespace=                           | --namespace:
            --key-header a:b                       | --key-header:
            --caller-header idempotency-key        | --caller-header: The key header and the caller header must differ
            --on-doubt guess                       | --on-doubt: Give one of hold, ask, rerun
            --on-doubt ask                         | --on-doubt ask needs --resolver
            --on-doubt hold --resolver http://127.0.0.1 | --on-doubt hold never asks the --resolver
            --resolver /outcome                    | --resolver:
            """)
    void aWrongFlagOfTheProxyIsRefusedBeforeTheStoreIsOpened(String flags, String message) {
        String command = "proxy --upstream http://127.0.0.1:1 " + flags;

        assertThat(semel(NO_STORE, command.split(" ")).usageError()).contains(message);
    }

    @Test
    void aFlagComesFromItsVariable() {
        Map<String, String> variables = Map.of("SEMEL_DIALECT", "sqlite", "SEMEL_TABLE_PREFIX", "pay_");

        assertThat(semel(variables, "schema").out()).contains("pay_records");
    }

    @Test
    void aFlagWinsOverItsVariableEvenIfThatIsWrong() {
        Map<String, String> variables = Map.of("SEMEL_COUNT", "many", "SEMEL_KIND", "uuid4");

        assertThat(semel(variables, "id", "new", "--count", "3").lines()).hasSize(3);
        assertThat(semel(variables, "id", "new", "--count=2").lines()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"true,true", "1,true", "YES,true", "false,false", "0,false", "'',false"})
    void aVariableTurnsASwitchOnOrOff(String value, boolean json) {
        assertThat(semel(Map.of("SEMEL_JSON", value), "id", "decode", "1").lines())
                .hasSize(json ? 1 : 6);
    }

    @ParameterizedTest
    @CsvSource({
        "SEMEL_LEASE,soon,--lease",
        "SEMEL_LEASE,1ms,--lease",
        "SEMEL_UPSTREAM_TIMEOUT,0s,--upstream-timeout",
        "SEMEL_REQUIRE_KEY,perhaps,--require-key",
        "SEMEL_ON_DOUBT,ask,--on-doubt"
    })
    void anErrorNamesTheVariableAtFaultAndNoOther(String variable, String value, String flag) {
        Map<String, String> variables = Map.of(
                variable, value, "SEMEL_UPSTREAM", "http://127.0.0.1:1", "SEMEL_STORE", NO_STORE.get("SEMEL_STORE"));

        assertThat(semel(variables, "proxy").usageError())
                .endsWith("(" + flag + " is set by " + variable + ")")
                .containsOnlyOnce("is set by");
    }

    @Test
    void anEmptyStoreVariableDoesNotFallBackToSqlite() {
        assertThat(semel(Map.of("SEMEL_STORE", ""), "keys", "list").usageError())
                .contains("SEMEL_STORE");
    }

    @Test
    void anArgumentThatStartsWithAnAtSignIsNotReadAsAFile(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("arguments"), "1");

        assertThat(semel("id", "decode", "@" + file).usageError()).contains("Give a Snowflake");
    }

    static Stream<CommandSpec> commands() {
        OutputStream none = OutputStream.nullOutputStream();
        return under(SemelCommand.tree(new Terminal(List.of(), Map.of(), InputStream.nullInputStream(), none, none)));
    }

    private static Stream<CommandSpec> under(CommandLine command) {
        return Stream.concat(
                Stream.of(command.getCommandSpec()),
                command.getSubcommands().values().stream().flatMap(UsageTest::under));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandHasHelpThatNoVariableSpoils(CommandSpec command) {
        String[] arguments = (command.qualifiedName() + " --help")
                .substring("semel ".length())
                .split(" ", -1);

        Run run = semel(Map.of("SEMEL_STORE", "nonsense://u:hunter2@h", "SEMEL_LEASE", "soon"), arguments);

        assertThat(run.lines()).allMatch(line -> line.length() <= 100);
        assertThat(run.out()).startsWith("Usage: " + command.qualifiedName()).doesNotContain("hunter2", "%n", "null");
        assertThat(run.err()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void theManualNamesEveryCommandAndFlag(CommandSpec command) throws IOException {
        String manual = Files.readString(Path.of("../../docs/cli.md"));

        assertThat(manual).contains(command.qualifiedName());
        command.options().forEach(option -> assertThat(manual).contains(option.longestName()));
    }

    @Test
    void aClosedPipeEndsTheCommandQuietly() {
        assertThat(writeEndlesslyUntil("Broken pipe")).isEqualTo(new Run(0, "", ""));
    }

    private static Run writeEndlesslyUntil(String fault) {
        OutputStream broken = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                throw new IOException(fault);
            }
        };
        List<String> arguments = List.of("id", "new", "--kind", "uuid7", "--count", "" + Long.MAX_VALUE);
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(arguments, Map.of(), InputStream.nullInputStream(), broken, err);
        return new Run(Invocation.run(arguments, terminal), "", err.toString(UTF_8));
    }
}
