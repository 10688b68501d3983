package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.HttpRules;
import dev.semel.testing.http.Sender;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CredentialTest extends GatewayFixture {

    @ParameterizedTest
    @ValueSource(strings = {"Authorization", "X-API-Key", "Cookie"})
    void anotherCredentialGetsNeitherTheResponseNorASecondRun(String header) throws Exception {
        start(serve(counting));
        Sender request = post().key("k").json("{}");
        request.with(header, "t=old").send();

        assertThat(request.with(header, "t=new").send().summary()).isEqualTo("422 credential-changed");
        assertThat(request.send().summary()).isEqualTo("422 credential-changed");
        assertThat(request.with(header, "t=old").send().summary()).isEqualTo("201 replayed");
        assertThat(arrivals).hasSize(1);

        Sender status = request("GET", "/_semel/keys/k");
        assertThat(List.of(status.with(header, "t=old"), status.with(header, "t=new"), status))
                .map(query -> query.send().status())
                .containsExactly(200, 404, 404);
    }

    @Test
    void cookiesMayChangeBesideADeclaredToken() throws Exception {
        start(serve(counting), builder -> builder.rules(rules -> rules.credentialHeaders("Authorization")));
        Sender request = post().key("k").with("Authorization", "Bearer t");
        request.with("Cookie", "seen=1").send();
        assertThat(request.with("Cookie", "seen=2").send().summary()).isEqualTo("201 replayed");
    }

    @Test
    void aKeyedRequestNeedsExactlyOneCaller() throws Exception {
        HttpRules rules = HttpRules.builder().callerHeader("X-User").build();
        start(serve(counting), builder -> builder.rules(rules));
        Sender request = post().key("k");
        assertThat(List.of(
                        request,
                        request.with("X-User", ""),
                        request.with("X-User", "a").with("X-User", "b")))
                .map(bad -> bad.send().summary())
                .containsOnly("400 key-invalid");
        assertThat(post().send().text()).isEqualTo("run 1");
    }
}
