package dev.semel.check;

import static dev.semel.check.Server.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.check.internal.report.CheckResult;
import dev.semel.check.internal.report.RunResult;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;

class ReportTest {
    private static Element xml(Report report, boolean strict) throws Exception {
        return DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(report.toJUnitXml(strict).getBytes(UTF_8)))
                .getDocumentElement();
    }

    private static String everyForm(Report report) {
        return report + report.toJson() + report.toJUnitXml(true) + report.findings();
    }

    @Test
    void noCredentialIsShownEvenIfTheServerEchoesIt() throws IOException {
        try (Server server = new Server(call -> reply(
                401,
                "{\"access_token\":\"fresh-one\"} hunter1 " + call.header("authorization") + call.header("cookie")
                        + call.header("x-shop-key") + call.path() + call.body(),
                "Set-Cookie: id=fresh-two"))) {
            URI url = URI.create(server.url("/pay?api_key=hunter2").toString().replace("//", "//ann:hunter1@"));
            List<String> progress = new ArrayList<>();

            Report report = IdempotencyCheck.builder(url)
                    .header("Cookie", "a=hunter3; b=hunter4")
                    .header("X-Shop-Key", "hunter5")
                    .header("X-Anything", "hunter6")
                    .body("{\"password\":\"hunter\\\"7\",\"cvc\":987,\"amount\":5}")
                    .build()
                    .run(progress::add);

            assertThat(server.calls.get(0).header("authorization")).isEqualTo("Basic YW5uOmh1bnRlcjE=");
            assertThat(everyForm(report) + progress)
                    .contains("\"amount\":5", "\"cvc\":***")
                    .doesNotContain("hunter", "YW5u", "fresh-one", "fresh-two");
        }
    }

    @Test
    void aServersTextStaysTextInEveryForm() throws Exception {
        String text = "\033[2J\0]]></failure>&\u202e\uffff";
        try (Server server = new Server(call -> reply(500, text + "x".repeat(9_000), "Location: /\033c"))) {
            Report report = IdempotencyCheck.builder(server.url("/?a&b"))
                    .body("a=1")
                    .build()
                    .run();

            String escaped = "\\u001b[2J\\u0000]]></failure>&\\u202e\\uffff";
            assertThat(everyForm(report)).doesNotContain("\033", "\0", "\u202e", "x".repeat(500));
            assertThat(report.toString()).contains(escaped);
            assertThat(xml(report, true).getTextContent()).contains(escaped);
            assertThat(new ObjectMapper().readTree(report.toJson()).at("/findings/0/evidence"))
                    .anyMatch(line -> line.asText().contains(escaped));
        }
    }

    @ParameterizedTest
    @CsvSource({"false,1,3", "true,3,1"})
    void junitXmlHasACaseForEachCheckAndNeverShowsDoubtAsAPass(boolean strict, int failures, int skipped)
            throws Exception {
        Report report = new Report(new RunResult(
                "POST /",
                1,
                Stream.of(Verdict.values())
                        .map(verdict -> new CheckResult(CheckResult.word(verdict), verdict, "Because.", List.of()))
                        .toList()));

        Element suite = xml(report, strict);

        assertThat(suite.getElementsByTagName("testcase").getLength()).isEqualTo(5);
        assertThat(suite.getElementsByTagName("failure").getLength()).isEqualTo(failures);
        assertThat(suite.getElementsByTagName("skipped").getLength()).isEqualTo(skipped);
        assertThat(Stream.of("tests", "failures", "skipped").map(suite::getAttribute))
                .containsExactly("5", "" + failures, "" + skipped);
    }
}
