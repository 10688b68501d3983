package dev.semel.cli.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.Run;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResolverHeaderTest extends ConfigFixture {
    private static final String RESOLVER = UPSTREAM + "resolver: http://127.0.0.1:2/outcomes\n";
    private static final String SHOWN = "/outcomes with A: ***, B: ***, also without a retry";

    @Test
    void flagsTheFileAndVariablesAgreeAndShowNoValue() {
        Run flags =
                check(RESOLVER, "--resolver-sweep", "--resolver-header", "A: hunter,1", "--resolver-header=B:hunter:2");
        Run file = check(RESOLVER + "resolver-sweep: true\nresolver-header: ['A: hunter,1', 'B: hunter:2']");
        variables.put("SEMEL_RESOLVER_SWEEP", "true");
        variables.put("SEMEL_RESOLVER_HEADER", "A: hunter,1\nB: hunter:2");

        assertThat(List.of(flags, file, check(RESOLVER)))
                .allSatisfy(
                        run -> assertThat(run.out() + run.err()).contains(SHOWN).doesNotContain("hunter"));
    }

    @Test
    void aRoutesResolverTakesThemFromTheTop() {
        Run run = check(
                UPSTREAM + "routes: [{path: /pay, resolver: 'http://127.0.0.1:2/outcomes'}]",
                "--resolver-sweep",
                "--resolver-header=A: 1",
                "--resolver-header=B: 2");

        assertThat(under("Route /pay", run)).contains(SHOWN);
        assertThat(under("Every other", run)).doesNotContain("***", "without a retry");
        assertThat(check(UPSTREAM, "--resolver-sweep").err()).contains("There is no resolver");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hunter2",
                "Bearer hunter2",
                "A hunter2: x",
                "A: hunter2\r\nB: x",
                "Host: hunter2",
                "A: hunter2\u00e9",
                "hunter2:"
            })
    void anInvalidHeaderIsRefusedWithoutBeingQuoted(String header) {
        Run run = check(RESOLVER, "--resolver-header", header);

        assertThat(run.out() + run.err()).contains("--resolver-header: ").doesNotContain("hunter");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                " Authorization: Bearer hunter2",
                " [Authorization: hunter2]",
                "\n  Authorization: hunter2",
                " 'A: hunter2"
            })
    void soIsOneWithoutItsQuotesInTheFile(String value) {
        Run run = check(RESOLVER + "resolver-header:" + value + "\n");

        assertThat(run.out() + run.err()).contains("semel.yaml, line ").doesNotContain("hunter");
    }
}
