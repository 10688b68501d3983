package dev.semel.cli;

import static dev.semel.cli.Run.semel;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Semel;
import dev.semel.gateway.Gateway;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testing.Certificate;
import dev.semel.testing.Ports;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckTest {
    private final List<ReceivedRequest> arrivals = new CopyOnWriteArrayList<>();
    private final AtomicInteger charges = new AtomicInteger();
    private HandlerServer service;

    @TempDir
    Path directory;

    /** It charges for every POST to /charges, and refuses any other path. */
    @BeforeEach
    void startAServiceThatIgnoresKeys() throws IOException {
        service = HandlerServer.start(request -> {
            arrivals.add(request);
            if (!request.target().equals("/charges")) {
                return Reply.of(404, "Not here");
            }
            return switch (request.method()) {
                case "POST" -> Reply.of(201, "{\"id\":" + charges.incrementAndGet() + "}");
                case "OPTIONS" -> Reply.of(204, "").with("Allow", "GET, HEAD, POST");
                case "HEAD" -> Reply.of(405, "");
                default -> Reply.of(200, charges.toString());
            };
        });
    }

    @AfterEach
    void stop() {
        service.close();
    }

    private String url(String path) {
        return service.url().resolve(path).toString();
    }

    /** What arrives for these flags. */
    private ReceivedRequest sent(String... flags) {
        arrivals.clear();
        Run run = semel(Stream.concat(Stream.of("check", url("/nowhere")), Stream.of(flags))
                .toArray(String[]::new));
        assertThat(run.err()).contains("Nothing was shown about retries");
        return arrivals.get(0);
    }

    @Test
    void aServiceThatIgnoresKeysFailsWithEvidence() throws IOException {
        Path xml = directory.resolve("report.xml");

        Run run = semel("check", url("/charges"), "-d", "amount=5", "--rounds", "1", "--junit", xml.toString());

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.err().lines())
                .satisfies(lines -> assertThat(lines.get(0)).contains("real effects"))
                .contains("semel: Checking race")
                .endsWith("semel: Not safe to retry. Failed: retry, race, changed-body");
        assertThat(run.out()).containsSubsequence("retry", "FAILED", "Evidence for retry", "{\"id\":1}", "{\"id\":3}");
        assertThat(xml).content().contains("failures=\"3\"");
    }

    @Test
    void theGatewayMakesThatServicePassOverHttps() throws Exception {
        Certificate certificate = Certificate.forLoopbackAddress(directory);
        try (Store store = MemoryStore.create();
                Semel semel = Semel.builder(store)
                        .storeTimeout(Duration.ofSeconds(30))
                        .build();
                Gateway gateway = Gateway.builder(semel, service.url())
                        .listen("127.0.0.1", 0)
                        .tls(certificate.file(), certificate.key())
                        .start()) {
            String url = "https://127.0.0.1:" + gateway.port() + "/charges";
            String trust = "--cacert=" + certificate.file();

            JsonNode report = semel(
                            "check",
                            url,
                            trust,
                            "-u",
                            "ann:secret",
                            "--other-user",
                            "Authorization: Bearer bob",
                            "-d",
                            "amount=5",
                            "--effects",
                            url,
                            "--json")
                    .json()
                    .get(0);

            assertThat(report.get("findings"))
                    .as(report.toPrettyString())
                    .extracting(finding -> finding.get("check").asText() + " "
                            + finding.get("verdict").asText())
                    .containsExactly(
                            "fresh-key passed",
                            "retry passed",
                            "race passed",
                            "hang-up passed",
                            "changed-body passed",
                            "other-user passed",
                            "cancel passed",
                            "safe-methods passed",
                            "head warning",
                            "options passed");
            String misnamed = url.replace("127.0.0.1", "localhost");
            assertThat(semel("check", url).err()).contains("got no answer", "certification path");
            assertThat(semel("check", misnamed, trust).err()).contains("got no answer", "localhost");
            assertThat(semel("check", misnamed, "-k").out()).contains("OPTIONS gives Allow");
        }
    }

    @Test
    void aRunWithEveryCheckInconclusiveExitsWithOne() {
        Run run = semel("check", url("/nowhere"), "-d", "a=1", "--junit", "-");

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.err()).contains("Nothing was shown about retries", "Give a request that succeeds");
        assertThat(run.out()).startsWith("<?xml").contains("<failure message=\"inconclusive: ");
    }

    @Test
    void anUnreachableServerFails() {
        Run run = semel("check", "127.0.0.1:" + Ports.free() + "/pay", "-d", "a=1");

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("/pay got no answer (Connection refused").doesNotContain("Exception");
    }

    @Test
    void dataIsAFormAndAPostUnlessSomethingSaysOtherwise() {
        ReceivedRequest form = sent("-d", "a=1", "--data", "b=2", "--data-raw", "@c", "--data-urlencode", "d=é &");
        ReceivedRequest json = sent("-XPATCH", "-H", "content-type:application/json", "-d", "{}");

        assertThat(form.method()).isEqualTo("POST");
        assertThat(form.text()).isEqualTo("a=1&b=2&@c&d=%C3%A9+%26");
        assertThat(form.headers("Content-Type")).containsExactly("application/x-www-form-urlencoded");
        assertThat(json.method()).isEqualTo("PATCH");
        assertThat(json.headers("Content-Type")).containsExactly("application/json");
        assertThat(sent("-d", "a", "-H", "Content-Type:").headers("Content-Type"))
                .isEmpty();
        assertThat(sent().method()).isEqualTo("GET");
    }

    @Test
    void filesAreReadAsCurlReadsThem() throws IOException {
        Path body = Files.writeString(directory.resolve("body"), "a=1\r\n&b=2\n");
        Path headers = Files.writeString(directory.resolve("headers"), "X-A: 1\r\n\r\nX-B;\r\n");

        assertThat(sent("-d", "@" + body).text()).isEqualTo("a=1&b=2");
        assertThat(sent("--data-binary", "@" + body).text()).isEqualTo("a=1\r\n&b=2\n");
        assertThat(sent("-H", "@" + headers))
                .extracting(a -> a.headers("X-A"), a -> a.headers("X-B"))
                .containsExactly(List.of("1"), List.of(""));
        semel(Map.of(), "piped".getBytes(UTF_8), "check", url("/nowhere"), "-d", "@-");
        assertThat(arrivals).last().extracting(ReceivedRequest::text).isEqualTo("piped");
    }

    @Test
    void aPastedLineMayKeepCurlsOtherFlagsAndItsKey() {
        ReceivedRequest arrival = sent(
                "-sSiL",
                "--compressed",
                "--request",
                "POST",
                "-u",
                "ann:pw",
                "-b",
                "a=1",
                "-A",
                "me",
                "--header",
                "Idempotency-Key: order-17");

        assertThat(arrival.headers("Authorization")).containsExactly("Basic YW5uOnB3");
        assertThat(arrival.headers("Cookie")).containsExactly("a=1");
        assertThat(arrival.headers("User-Agent")).containsExactly("me");
        assertThat(arrival.headers("Idempotency-Key")).singleElement().isNotEqualTo("order-17");
        assertThat(sent("-d", "a", "--key-header", "Request-Id").headers("Request-Id"))
                .hasSize(1);
    }

    @Test
    void aJoinedFlagWinsOverItsVariable() {
        semel(Map.of("SEMEL_REQUEST", "PUT"), "check", url("/nowhere"), "-XPATCH");

        assertThat(arrivals).extracting(ReceivedRequest::method).containsExactly("PATCH");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -d a                                  | URL is needed
            ftp://127.0.0.1/                      | URL: Give an http or https URL
            curl $URL                             | in place of the word curl
            $URL $URL                             | one URL
            $URL -H hunter2                       | --header: Write it as 'Name: value'
            $URL -H a/b:hunter2                   | --header: A header's name
            $URL -X TRACE                         | --request: Give a method
            $URL -u hunter2                       | --user: Give USER:PASSWORD
            $URL -d @no/such/file                 | --data: Could not read no/such/file
            $URL -d @- --changed-data @-          | Only one flag can read standard input
            $URL -d a --changed-data a            | The changed body is the same
            $URL -H A:b --other-user a:b          | The second user's headers are the same
            $URL --effects /count                 | --effects: Give an http or https URL
            $URL --effects-header A:b             | no such URL
            $URL --rounds 4294967297              | --rounds: The number of rounds must be from 1 to 50
            $URL --racers 1                       | --racers: The number of racers must be from 2 to 32
            $URL --timeout 0s                     | --timeout:
            $URL --cacert pom.xml                 | --cacert: Could not read
            $URL --json --junit -                 | both need standard output
            $URL --json {"password":"hunter2"}    | --json chooses the output
            """)
    void wrongUsageSendsNothing(String flags, String message) {
        String command = "check " + flags.replace("$URL", url("/charges"));

        assertThat(semel(command.split(" ")).usageError()).contains(message).doesNotContain("hunter2");
        assertThat(arrivals).isEmpty();
    }

    @Test
    void aReportFileThatCannotBeWrittenSendsNothing() {
        assertThat(semel("check", url("/charges"), "--junit", directory.toString())
                        .failure())
                .contains("--junit");
        assertThat(arrivals).isEmpty();
    }
}
