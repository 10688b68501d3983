package dev.semel.check;

import static dev.semel.check.Reports.finding;
import static dev.semel.check.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.check.internal.http.Response;
import dev.semel.http.HttpRules;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers that leave open whether a request ran, and runs that show nothing. */
class DoubtsTest {

    @ParameterizedTest
    @ValueSource(ints = {408, 524})
    void aRetryThatTimesOutMayHaveTakenEffect(int status) throws IOException {
        assertThat(finding("retry", whenRetriesGet(reply(status, ""))).reason())
                .contains("perhaps after taking effect");
    }

    @Test
    void semelsOwnRequestTimeoutDidNotReachTheService() throws IOException {
        String problem = "{\"type\":\"urn:semel:problem:request-timeout\",\"code\":\"request-timeout\"}";

        assertThat(finding("retry", whenRetriesGet(reply(408, problem, "Content-Type: application/problem+json")))
                        .reason())
                .contains("may never have been looked at");
    }

    @Test
    void whatTheGatewayDoubtsIsNeitherARefusalNorTurnedAway() {
        assertThat(HttpRules.defaults().doubtfulStatuses())
                .map(status -> new Response(status, List.of(), ""))
                .isNotEmpty()
                .noneMatch(answer -> answer.isRefusal() || answer.isStoppedEarly());
    }

    @ParameterizedTest
    @ValueSource(ints = {401, 200})
    void aRunThatShowsNothingAboutRetriesIsNoSuccess(int status) throws IOException {
        try (Server server = new Server(call -> reply(status, "", "Allow: GET, POST"))) {
            Report report = check(server);

            assertThatThrownBy(report::assertNotFailed).hasMessageContaining("inconclusive");
            assertThat(report.toJUnitXml(false)).contains("<failure message=\"inconclusive: ");
        }
    }

    private static Report whenRetriesGet(String answer) throws IOException {
        Set<String> keys = ConcurrentHashMap.newKeySet();
        try (Server server =
                new Server(call -> keys.add(call.key()) ? reply(201, "{\"id\":" + keys.size() + "}") : answer)) {
            return check(server);
        }
    }

    private static Report check(Server server) {
        return IdempotencyCheck.builder(server.url("/pay"))
                .body("amount=1")
                .rounds(1)
                .build()
                .run();
    }
}
