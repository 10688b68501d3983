package dev.semel.http.internal.recording;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Headers;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookAcknowledgementTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[accepted]",
                "success",
                "1|OK",
                "*ok*",
                "TSOK",
                "{\"ResultCode\":0,\"ResultDesc\":\"Accepted\"}",
                "{\"RspCode\":\"00\",\"Message\":\"Confirm Success\"}",
                "{\"returnCode\":\"SUCCESS\",\"returnMessage\":null}",
                "{\"err_no\":0,\"err_tips\":\"success\"}",
                "OK\n",
                "{\"received\": true}",
                "Hello API Event Received",
                "{\"code\":\"SUCCESS\",\"message\":\"成功\"}",
                "<xml><return_code><![CDATA[SUCCESS]]></return_code><return_msg><![CDATA[OK]]></return_msg></xml>"
            })
    void aPhraseThatASenderInsistsOnIsRepeated(String body) throws IOException {
        assertThat(replayOf(body)).isEqualTo(body);
    }

    @ParameterizedTest
    @ValueSource(strings = {"4711", "{\"ok\":true,\"email\":\"a@b.example\"}", "ok ann", "{\"data\":\"sk_live_1\"}"})
    void aBodyThatSaysMoreIsLeftOutHoweverShort(String body) throws IOException {
        assertThat(replayOf(body)).isEmpty();
    }

    @Test
    void aLongBodyIsLeftOutWhateverItsWords() throws IOException {
        assertThat(replayOf("0 1 ".repeat(100))).isEmpty();
    }

    private static String replayOf(String body) throws IOException {
        StoredResponse stored = StoredResponse.of(200, Headers.NONE.fields(), body.getBytes(UTF_8));
        return new String(WebhookAcknowledgement.of(stored).body().open().readAllBytes(), UTF_8);
    }
}
