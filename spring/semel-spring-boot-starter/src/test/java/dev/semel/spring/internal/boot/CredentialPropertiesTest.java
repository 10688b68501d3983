package dev.semel.spring.internal.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.HttpRules;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class CredentialPropertiesTest {

    @Test
    void theDeclaredHeadersAndCookiesReachTheRules() {
        HttpRules rules = rules("X-Token, X-Tenant", "sid");

        assertThat(rules.credentialHeaders()).containsExactly("X-Token", "X-Tenant");
        assertThat(rules.credentialCookies()).contains(List.of("sid"));
    }

    @Test
    void emptyPropertiesDeclareNothing() {
        assertThat(rules("", "").declaresCredential()).isFalse();
    }

    private static HttpRules rules(String headers, String cookies) {
        Binder binder = new Binder(new MapConfigurationPropertySource(
                Map.of("semel.http.credential-headers", headers, "semel.http.credential-cookies", cookies)));
        return HttpSettings.rules(binder.bindOrCreate("semel.http", SemelProperties.Http.class));
    }
}
