package dev.semel.http.internal.recording;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.Call;
import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.Samples;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Response;
import dev.semel.store.MemoryStore;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResolverAnswerTest {
    private static final String FULL = """
            {"body": "é", "headers": {"Link": ["</a>", "</b>"], "Set-Cookie": "a=1", "X-A": "1"},
             "more": {"outcome": "not-happened"}, "status": 201, "outcome": "happened"}""";

    @Test
    void anAnswerThatItHappenedBecomesTheStoredResponse() {
        StoredResponse response = replayAfter(FULL);
        assertThat(response.status()).isEqualTo(201);
        assertThat(response.headers())
                .containsExactly(Map.entry("Link", "</a>"), Map.entry("Link", "</b>"), Map.entry("X-A", "1"));
        assertThat(StandardCharsets.UTF_8.decode(response.body()).toString()).isEqualTo("é");
    }

    @Test
    void theHeadersAndTheBodyMayBeMissingOrNull() {
        assertThat(replayAfter("\ufeff{\"outcome\":\"happened\",\"status\":204,\"headers\":null}\r\n"))
                .hasToString("204 with 0 bytes");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "secret",
                "[]",
                "{}",
                "{'outcome':'secret'}",
                "{'outcome':'not-happened'",
                "{'outcome':'not-happened'} secret",
                "{'outcome':'happened','outcome':'not-happened'}",
                "{'outcome':'happened'}",
                "{'outcome':'happened','status':'201'}",
                "{'outcome':'happened','status':100}",
                "{'outcome':'happened','status':4294967497}",
                "{'outcome':'happened','status':201,'body':{'secret':1}}",
                "{'outcome':'happened','status':201,'headers':{'A':['secret',1]}}",
                "{'outcome':'happened','status':201,'headers':{'A':'secret\\r\\nB: 1'}}",
                "{'outcome':'happened','status':201,'body':secret}",
                "{'outcome':'happened','status':201,'headers':{'secret name':'1'}}"
            })
    void anythingElseSettlesNothingAndIsNotQuoted(String answer) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(answer.replace('\'', '"')))
                .withMessageNotContaining("secret")
                .withNoCause();
    }

    private static Resolution<StoredResponse> read(String answer) {
        return ResolverAnswer.read(new Response(200, Headers.NONE, Samples.utf8(answer)), HttpRules.defaults());
    }

    private static StoredResponse replayAfter(String answer) {
        try (MemoryStore store = MemoryStore.create();
                Semel semel = Semel.builder(store).build()) {
            Operation<StoredResponse> operation =
                    StoredResponse.operation(semel).build();
            operation.tryRun(Call.of("k"), attempt -> {
                throw ResponseRecorder.mayHaveHappened(attempt, "a test");
            });
            return operation.whenInDoubt(Doubt.ask(inquiry -> read(answer))).run(Call.of("k"), attempt -> {
                throw new AssertionError("It ran again");
            });
        }
    }
}
