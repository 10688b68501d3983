package dev.semel.servlet.internal.form;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedirectLoopDetectorTest {
    private final List<String> log = new ArrayList<>();
    private final RedirectLoopDetector redirects = new RedirectLoopDetector(log::add);

    @Test
    void aLoopIsExplainedOnce() {
        IntStream.range(0, 40).forEach(i -> redirects.sent());
        assertThat(log).singleElement().asString().contains("_semel_page", "proxy");
    }

    @Test
    void clientsThatFollowNoRedirectAreNotTakenForALoop() {
        redirects.followed();
        IntStream.range(0, 40).forEach(i -> redirects.sent());
        assertThat(log).isEmpty();
    }
}
