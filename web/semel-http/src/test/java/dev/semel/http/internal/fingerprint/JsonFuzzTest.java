package dev.semel.http.internal.fingerprint;

import static dev.semel.http.internal.Samples.headers;
import static dev.semel.http.internal.Samples.utf8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Resolution;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.BodyKey;
import dev.semel.http.internal.fingerprint.StrictJson.Literal;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Json;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.ResolverAnswer;
import dev.semel.testing.Fuzz;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Everything that reads JSON, against {@link StrictJson}. */
class JsonFuzzTest {
    /** Semel's limit is 1,000, with a rule of the library's for what counts. */
    private static final Pattern HUGE_NUMBER = Pattern.compile("[-+.eE0-9]{990}");

    @Test
    void aDamagedDocumentKeepsItsDigestExactlyWhenItKeepsItsMeaning() {
        Fuzz.run(8_000, Set.of("same", "other", "malformed"), fuzz -> {
            Object value = StrictJson.any(fuzz, 3);
            String damaged = damage(fuzz, value);
            Optional<Object> meaning = StrictJson.parse(damaged);

            Optional<String> digest = digest(damaged, IgnoredMembers.NOTHING);

            assertThat(digest)
                    .isEqualTo(meaning.flatMap(read -> digest(StrictJson.spell(fuzz, read), IgnoredMembers.NOTHING)));
            assertThat(digest.isPresent()).isEqualTo(meaning.isPresent());
            boolean same = meaning.equals(Optional.of(value));
            assertThat(digest.equals(digest(StrictJson.spell(fuzz, value), IgnoredMembers.NOTHING)))
                    .isEqualTo(same);
            return same ? "same" : meaning.isPresent() ? "other" : "malformed";
        });
    }

    @Test
    void ignoringMembersIsTheSameAsLeavingThemOut() {
        Fuzz.run(3_000, Set.of("left out", "not there"), fuzz -> {
            Object value = StrictJson.any(fuzz, 3);
            List<List<String>> paths = fuzz.list(3, () -> path(fuzz, "*"));
            IgnoredMembers ignored =
                    IgnoredMembers.at(paths.stream().map(JsonFuzzTest::pointer).toList());
            Object rest = without(value, paths);

            assertThat(digest(StrictJson.spell(fuzz, value), ignored))
                    .isPresent()
                    .isEqualTo(digest(StrictJson.spell(fuzz, rest), IgnoredMembers.NOTHING));
            return rest.equals(value) ? "not there" : "left out";
        });
    }

    @Test
    void theKeyInABodyIsWhatThePointerLeadsTo() {
        Fuzz.run(5_000, Set.of("key", "none", "refused", "malformed"), fuzz -> {
            List<String> path = path(fuzz, "1");
            String body = damage(fuzz, StrictJson.any(fuzz, 2));
            String found;
            try {
                found = new BodyKey(pointer(path))
                        .read(headers("Content-Type", "application/json"), utf8(body))
                        .map(key -> "key " + key)
                        .orElse("none");
            } catch (ProblemException refusal) {
                assertThat(refusal.problem()).isEqualTo(Problem.KEY_INVALID);
                found = "refused";
            }
            Optional<Object> document = StrictJson.parse(body);
            if (document.isEmpty()) {
                return "malformed";
            }
            assertThat(found)
                    .isEqualTo(entersSeveral(document.get(), path) ? "refused" : keyIn(follow(document.get(), path)));
            return found.split(" ", 2)[0];
        });
    }

    @Test
    void aMemberIsReadOnlyFromTheTopOfAWholeObject() {
        Fuzz.run(4_000, Set.of("found", "none"), fuzz -> {
            String body = damage(fuzz, StrictJson.any(fuzz, 2));

            String member = Json.member(utf8(body), "a");

            Object value = StrictJson.parse(body)
                    .map(read -> follow(read, List.of("a")))
                    .orElse(null);
            String expected = value instanceof Literal literal && !value.equals(StrictJson.NULL)
                    ? literal.text()
                    : value instanceof String text ? text : "";
            assertThat(member).isEqualTo(expected);
            return member.isEmpty() ? "none" : "found";
        });
    }

    @Test
    void aResolversAnswerSettlesOnlyWhatItSaysAndIsNeverQuoted() {
        Fuzz.run(6_000, Set.of("HAPPENED", "NOT_HAPPENED", "unknown"), fuzz -> {
            Map<String, Object> answer = new LinkedHashMap<>();
            answer.put("outcome", fuzz.oneOf("happened", "not-happened"));
            answer.put("status", new Literal(fuzz.oneOf("201", "402", "99", "4294967497")));
            answer.put("headers", Map.of("Location", fuzz.<Object>oneOf("/secret", List.of("/secret", "/2"))));
            answer.put("body", "secret");
            answer.put(fuzz.oneOf("more", "more", "body", "headers", "status"), StrictJson.any(fuzz, 1));
            String body = damage(fuzz, answer);
            Resolution<StoredResponse> resolution;
            try {
                resolution = ResolverAnswer.read(new Response(200, Headers.NONE, utf8(body)), HttpRules.defaults());
            } catch (IllegalArgumentException e) {
                for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                    assertThat(cause).hasMessageNotContaining("secret");
                }
                return "unknown";
            }
            Map<?, ?> said = (Map<?, ?>) StrictJson.parse(body).orElseThrow();
            boolean happened = resolution.kind() == Resolution.Kind.HAPPENED;
            assertThat(said.get("outcome")).isEqualTo(happened ? "happened" : "not-happened");
            if (happened) {
                assertThat(((Literal) said.get("status")).text()).matches("[2-9][0-9][0-9]");
            }
            return resolution.kind().name();
        });
    }

    /** Sometimes there is no damage, so that what reads a sound document is tried as often. */
    private static String damage(Fuzz fuzz, Object value) {
        String sound = StrictJson.spell(fuzz, value);
        String damaged = new String(fuzz.mutate(sound, StrictJson.TOKENS).getBytes(UTF_8), UTF_8);
        boolean leftOpen = HUGE_NUMBER.matcher(damaged).find()
                || StrictJson.parse(damaged)
                        .filter(JsonFuzzTest::hasHalfAPairInAName)
                        .isPresent();
        return leftOpen || fuzz.oneIn(4) ? sound : damaged;
    }

    /** RFC 8259 lets a parser refuse this, and the library does. Such a body is compared as bytes. */
    private static boolean hasHalfAPairInAName(Object value) {
        return children(value).entrySet().stream()
                .anyMatch(child ->
                        !UTF_8.newEncoder().canEncode(child.getKey()) || hasHalfAPairInAName(child.getValue()));
    }

    private static boolean entersSeveral(Object value, List<String> path) {
        if (path.isEmpty()) {
            return false;
        }
        boolean several = value instanceof List<?> elements && elements.size() > 1;
        return (several && path.get(0).matches("[0-9]+"))
                || entersSeveral(children(value).get(path.get(0)), path.subList(1, path.size()));
    }

    private static String keyIn(Object value) {
        if (value == null || value.equals(StrictJson.NULL)) {
            return "none";
        }
        String key = value instanceof Literal number && number.text().matches("-?[0-9]+")
                ? number.text()
                : value instanceof String text ? text : "";
        return !key.isBlank() && key.matches("[ -~]{1,255}") ? "key " + key : "refused";
    }

    private static List<String> path(Fuzz fuzz, String extraStep) {
        List<String> path = new ArrayList<>();
        do {
            path.add(fuzz.oneOf("a", "b", "0", "~/", extraStep));
        } while (fuzz.oneIn(2));
        return path;
    }

    private static String pointer(List<String> path) {
        return path.stream().map(step -> "/" + step.replace("~/", "~0~1")).collect(Collectors.joining());
    }

    /** The members of an object, or the elements of an array by index. */
    private static Map<String, Object> children(Object value) {
        Map<String, Object> children = new LinkedHashMap<>();
        if (value instanceof Map<?, ?> members) {
            members.forEach((name, member) -> children.put((String) name, member));
        } else if (value instanceof List<?> elements) {
            elements.forEach(element -> children.put(Integer.toString(children.size()), element));
        }
        return children;
    }

    private static Object follow(Object value, List<String> path) {
        return path.isEmpty() ? value : follow(children(value).get(path.get(0)), path.subList(1, path.size()));
    }

    private static Object without(Object value, List<List<String>> paths) {
        Map<String, Object> kept = new LinkedHashMap<>();
        children(value).forEach((name, child) -> {
            List<List<String>> inside = paths.stream()
                    .filter(path -> Set.of("*", name).contains(path.get(0)))
                    .map(path -> path.subList(1, path.size()))
                    .toList();
            if (inside.stream().noneMatch(List::isEmpty)) {
                kept.put(name, without(child, inside));
            }
        });
        return value instanceof Map ? kept : value instanceof List ? List.copyOf(kept.values()) : value;
    }

    private static Optional<String> digest(String json, IgnoredMembers ignored) {
        return JsonDigest.of(utf8(json), ignored).map(HexFormat.of()::formatHex);
    }
}
