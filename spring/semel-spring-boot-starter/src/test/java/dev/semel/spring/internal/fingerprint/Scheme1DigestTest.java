package dev.semel.spring.internal.fingerprint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.http.ResponseEntity;
import org.springframework.mock.web.MockMultipartFile;

class Scheme1DigestTest {
    enum Size {
        LARGE
    }

    record Line(String item, BigDecimal price) {}

    record LaterLine(BigDecimal price, String item, String note, Optional<String> coupon) {}

    static class Hidden {
        transient String content = "a";
    }

    static class Login {
        @JsonIgnore
        final String password;

        transient long receivedAt = System.nanoTime();

        Login(String password) {
            this.password = password;
        }
    }

    /** Records that are already stored depend on this. If it fails, restore the encoding rather than the digest. */
    @Test
    void neverChanges() {
        List<Object> request = Arrays.asList(
                null,
                true,
                "張",
                1.5,
                Size.LARGE,
                new byte[] {1},
                Instant.EPOCH,
                new UUID(1, 2),
                Set.of(1, 2),
                Map.of("a", List.of(new Line("tea", BigDecimal.TEN))));

        assertThat(hex(request)).isEqualTo("387cfb20afc15b5b464bb397f4438d6cefb429444305dd856f501c489819c19b");
    }

    @Test
    void ignoresHowAReleaseHappensToHoldTheSameData() {
        assertThat(hex(new Line("tea", new BigDecimal("2.50"))))
                .isEqualTo(hex(new LaterLine(new BigDecimal("2.5"), "tea", null, Optional.empty())))
                .isEqualTo(hex(Map.of("item", "tea", "price", 2.5)));
        assertThat(hex(new int[] {1, 2})).isEqualTo(hex(List.of(1L, BigInteger.TWO)));
        assertThat(hex(new Login("a"))).isEqualTo(hex(new Login("a")));
    }

    @Test
    void tellsApartWhatOnlyLooksAlike() {
        List<Object> values = Arrays.asList(
                9007199254740993L,
                9007199254740992L,
                0.1,
                new BigDecimal("0.1"),
                new BigDecimal("1e999999999"),
                Double.NaN,
                1,
                "1",
                true,
                "true",
                null,
                "null",
                "",
                "\uD800",
                "\uD801",
                "?",
                List.of(),
                Set.of(),
                Map.of(),
                List.of(1, 2),
                List.of(2, 1),
                List.of(List.of(1), 2),
                List.of("ab", "c"),
                List.of("a", "bc"),
                Map.of("a", "b"),
                Map.of("b", "a"),
                Collections.singletonMap("a", null),
                new Login("a"),
                new Login("b"),
                Date.from(Instant.ofEpochMilli(0)),
                Date.from(Instant.ofEpochMilli(1)),
                new byte[] {1});

        assertThat(values).map(Scheme1DigestTest::hex).doesNotHaveDuplicates();
    }

    @Test
    void dependsOnEveryEntryOfAMapOrSetAndNotOnTheirOrder() {
        Random random = new Random(6);
        for (int round = 0; round < 200; round++) {
            List<Long> numbers =
                    new ArrayList<>(random.longs(1 + random.nextInt(12)).boxed().toList());
            String first = hex(inThisOrder(numbers));
            Collections.shuffle(numbers, random);
            assertThat(hex(inThisOrder(numbers))).isEqualTo(first);

            numbers.set(0, numbers.get(0) ^ (1L << random.nextInt(Long.SIZE)));
            assertThat(hex(inThisOrder(numbers))).isNotEqualTo(first);
        }
    }

    @Test
    void comparesTreesEntitiesAndUploadsByContent() throws IOException {
        assertThat(hex(new ObjectMapper().readTree("{\"b\": [1], \"a\": \"x\"}")))
                .isEqualTo(hex(Map.of("a", "x", "b", List.of(1))));
        assertThat(hex(ResponseEntity.ok().header("Trace", "1").body("x"))).isEqualTo(hex("x"));
        assertThat(hex(new MockMultipartFile("file", new byte[] {1})))
                .isEqualTo(hex(new MockMultipartFile("file", new byte[] {1})))
                .isNotEqualTo(hex(new MockMultipartFile("file", new byte[] {2})));
    }

    @Test
    void refusesWhatHasNoValueOrNoEnd() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(List.of(cycle));
        Runnable lambda = () -> {};

        assertThatThrownBy(() -> hex(new Object())).hasMessageContaining("java.lang.Object");
        assertThatThrownBy(() -> hex(new Hidden())).hasMessageContaining("cannot be compared");
        assertThatThrownBy(() -> hex(lambda)).hasMessageContaining("cannot be compared");
        assertThatThrownBy(() -> hex(cycle)).hasMessageContaining("refer to themselves");
        assertThatThrownBy(() -> hex(Collections.nCopies(Integer.MAX_VALUE, true)))
                .hasMessageContaining("1000000 values");
    }

    private static List<Object> inThisOrder(List<Long> numbers) {
        Map<Long, String> map = new LinkedHashMap<>();
        numbers.forEach(number -> map.put(number, "v" + number));
        return List.of(map, new LinkedHashSet<>(numbers));
    }

    private static String hex(Object value) {
        return HexFormat.of().formatHex(Scheme1Digest.of(value));
    }
}
