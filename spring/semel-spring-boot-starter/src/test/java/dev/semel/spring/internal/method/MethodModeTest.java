package dev.semel.spring.internal.method;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Idempotent;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MethodModeTest {
    private static final List<String> ATTRIBUTES = Stream.of(Idempotent.class.getDeclaredMethods())
            .map(Method::getName)
            .sorted()
            .toList();

    @Test
    void theTableNamesEveryAttributeAndNothingElse() {
        Stream<String> named = Stream.concat(
                MethodMode.ALWAYS_ALLOWED.stream(),
                MethodMode.ALL.stream().flatMap(mode -> mode.attributes().stream()));

        assertThat(named).hasSameElementsAs(ATTRIBUTES);
    }

    @Test
    void eachModeRefusesWhatWouldHaveNoEffectInIt() {
        assertThat(MethodMode.ALL)
                .extracting(MethodModeTest::refusedIn)
                .containsExactly(
                        "allowInTransaction caller durable harmless harmlessWhen keyOptional lease optimistic reference"
                                + " rejections rerunWithin resolver settle steps waitFor",
                        "allowInTransaction caller durable keyOptional optimistic reference steps waitFor",
                        "allowInTransaction keyOptional optimistic rerunWithin resolver settle",
                        "allowInTransaction durable harmless harmlessWhen lease reference rerunWithin resolver settle steps",
                        "durable keyOptional optimistic rerunWithin resolver settle",
                        "durable optimistic steps");
    }

    private static String refusedIn(MethodMode mode) {
        return String.join(
                " ", ATTRIBUTES.stream().filter(name -> !mode.allows(name)).toList());
    }
}
