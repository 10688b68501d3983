package dev.semel.cli.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the tables, a {@code ¶} is a line break, and the first line of each file is the upstream. */
class ConfigErrorsTest extends ConfigFixture {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            retension: 1h                                | 2: retension is not a setting. Did you mean retention?
            requireKey: true                             | 2: requireKey is not a setting. Did you mean require-key?
            routes:¶- path: /a¶  method: POST            | 4: method is not a setting. Did you mean methods?
            preset: webhook                              | 2: preset belongs in one of the routes
            routes:¶- path: /a¶  listen: 80              | 4: listen belongs at the top
            config: other.yaml                           | 2: config is not a setting
            wait: 1s¶settle: 1s¶wait: 2s                 | 4: wait is also set on line 2
            ¶wait: 30                                    | 3: wait: Give a duration
            lease: 1ms                                   | 2: lease: The lease must be from 100ms
            wait:                                        | 2: wait: It has no value
            store: ""                                    | 2: store: It has no value
            wait: [1s]                                   | 2: wait: Give a plain value
            require-key: perhaps                         | 2: require-key: Give true or false
            log-format: xml                              | 2: log-format: Give one of text, json
            max-connections: 0123                        | 2: max-connections: Give a whole number
            max-request-size: 10 parsecs                 | 2: max-request-size: Give a size
            max-response-size: 64MiB                     | 2: max-response-size: The response limit is 0 to 63 MiB
            buffer-budget: 1KiB                          | 2: A budget of 1024 bytes is too small
            declined-statuses: [99]                      | 2: declined-statuses: Give statuses
            declined-statuses: 4xx¶doubtful-statuses: 409 | 3: doubtful-statuses: A status is either declined or doubtful
            on-doubt: ask                                | 2: on-doubt ask needs
            ignored-members: timestamp                    | 2: ignored-members: A JSON Pointer starts with a slash
            tls-key: key.pem                             | 2: Give both tls-certificate and tls-key
            tls-certificate: c.pem¶tls-key: k.pem        | 2: tls-certificate: The certificate file does not exist
            trust: semel.yaml                            | 2: trust: The file must hold one or more certificates
            routes:¶- wait: 1s                           | 3: This route needs a path
            routes:¶- /a                                 | 3: Settings belong here
            routes:¶- path: /a/{id}                      | 3: path: A route's path has no variables
            routes:¶- path: /a¶  retention: 0s           | 4: retention: The retention must be from 1ms
            routes:¶- path: /a¶  preset: hook            | 4: preset: Give one of webhook
            routes:¶- path: /a¶  methods: [PSOT]         | 4: methods: Name one or more of POST
            routes:¶- path: /a¶  on-doubt: ask           | 3: To ask about a request in doubt, give a resolver
            routes:¶- path: /a/**¶- path: /a/b           | 4: An earlier route takes all of its requests
            routes:¶- path: /a¶  key-pointer: /id¶  key-header: X | 5: The key comes from key-header or from key-pointer
            routes:¶\\t- path: /a                        | 3: This is not valid YAML. Use spaces, not tabs
            wait:1s¶settle: 1s                           | 3: This is not valid YAML, in what began on line 2
            store: memory:                               | 2: This is not valid YAML. Quote a value that ends with a colon
            wait: !!java.net.URL [x]                     | 2: Tags have no meaning
            x-a: &a [*a]                                 | 2: No earlier anchor
            ---¶wait: 1s                                 | 3: A second document
            """)
    void aWrongSettingIsRefusedWithItsFileAndLine(String yaml, String message) {
        assertThat(check(UPSTREAM + yaml.replace('¶', '\n').replace("\\t", "\t"))
                        .usageError())
                .contains(directory.resolve("semel.yaml") + ", line " + message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "store: postgres-ish://u:hunter2@h/db",
                "store: \"postgresql://u:hunter2@h/db",
                "store: postgresql://u:a: hunter2@h/db",
                "store: \"\\hunter2\"",
                "store: \"\\xhunter2\"",
                "store: *hunter2",
                "store: !hunter2 x",
                "storr: hunter2",
                "postgresql://u:hunter2@h/db: x",
                "wait: hunter2",
                "resolver: http://u:hunter2@h",
                "caller-header: 'Authorization: hunter2'",
                "tls-certificate: hunter2\ntls-key: hunter2",
                "routes: [{path: /hunter2, on-doubt: ask}]",
                "routes: [{path: /a, hunter2}]"
            })
    void noErrorQuotesAValue(String yaml) {
        assertThat(check(UPSTREAM + yaml).usageError()).contains(", line ").doesNotContain("hunter2");
    }

    @Test
    void aCheckShowsNoPassword() {
        assertThat(check(UPSTREAM + "store: postgresql://u:hunter2@127.0.0.1:1/db\n"
                                + "resolver: http://127.0.0.1:1/ask?token=hunter2")
                        .lines())
                .noneMatch(line -> line.contains("hunter2"));
    }

    @Test
    void sizeDepthAndAliasesHaveLimits() {
        StringBuilder bomb = new StringBuilder("x-0: &a0 [a, a]\n");
        for (int i = 1; i < 60; i++) {
            bomb.append("x-%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
        }

        assertThat(check(bomb.toString()).usageError()).contains("more than 50000 values");
        assertThat(check("routes: " + "[".repeat(100_000)).usageError()).contains("16 levels");
        assertThat(check("#".repeat(1024 * 1024 + 1)).usageError()).contains("larger than 1 MiB");
        assertThat(check("store: " + "a".repeat(9000)).usageError()).contains("longer than 8192");
    }

    @Test
    void whatIsNotTextIsRefusedWithAdvice() {
        assertThat(check((UPSTREAM + "namespace: Zoë").getBytes(ISO_8859_1)).usageError())
                .contains("line 2: This is not UTF-8");
        assertThat(check(UPSTREAM + "wait:\u00a01s\nsettle: 1s").usageError()).contains("no-break spaces");
        assertThat(check(UPSTREAM.getBytes(UTF_16LE)).usageError()).contains("line 1", "UTF-8");
        assertThat(check(UPSTREAM + "\u00a0wait: 1s").usageError()).contains("no-break space", "Did you mean wait?");
    }

    @Test
    void aMissingFileOrUpstreamIsNamed() {
        assertThat(Run.semel("proxy", "--config", directory + "/absent.yaml").usageError())
                .contains("There is no file", "absent.yaml");
        assertThat(Run.semel("proxy", "--config", directory.toString()).usageError())
                .contains("Cannot read");
        assertThat(check("wait: 1s").usageError()).contains("--upstream URL is needed");
    }

    @Test
    void anyDamageToTheExampleIsReadOrRefusedAtALine() throws IOException {
        String clean = Files.readString(EXAMPLE);
        String symbols = " \t\n:-[]{},#&*!|>'\"%@`\\?0x\0";
        Random random = new Random(8);
        for (int i = 0; i < 120; i++) {
            StringBuilder damaged = new StringBuilder(clean);
            damaged.insert(random.nextInt(clean.length()), symbols.charAt(random.nextInt(symbols.length())));
            damaged.deleteCharAt(random.nextInt(clean.length()));
            Run run = check(damaged.toString());
            if (run.exit() != 0) {
                assertThat(run.usageError()).as("%s", damaged).containsAnyOf("semel.yaml, line ", "URL is needed");
            }
        }
    }
}
