package dev.semel.http;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class HttpRulesTest {

    @Test
    void aSettingThatCannotWorkIsNamedAndNoSecretIsQuoted() {
        Map<String, UnaryOperator<HttpRules.Builder>> mistakes = Map.of(
                "key header", rules -> rules.keyHeader(""),
                "caller header", rules -> rules.callerHeader("Authorization: Bearer secret"),
                "credential header", rules -> rules.credentialHeaders("two words"),
                "must differ", rules -> rules.callerHeader("idempotency-key"),
                "not 42", rules -> rules.declinedStatuses(42),
                "both lists have [502]", rules -> rules.declinedStatuses(429, 502),
                "request limit", rules -> rules.maxRequestBytes(-1),
                "response limit", rules -> rules.maxResponseBytes(64 * 1024 * 1024));
        mistakes.forEach((words, mistake) -> assertThatIllegalArgumentException()
                .isThrownBy(() -> mistake.apply(HttpRules.builder()).build())
                .withMessageContaining(words)
                .withMessageNotContaining("secret"));
    }
}
