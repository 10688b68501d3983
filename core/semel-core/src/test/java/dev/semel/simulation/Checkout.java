package dev.semel.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Codec;
import dev.semel.store.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The durable operation of one run, and what the seed chooses for it beyond the {@link Plan}. Each step but the last has
 * an undo.
 *
 * @param path the steps in the order of the body, once the deploy has added {@link #ADDED}
 * @param policies the doubt policy of each step and undo
 * @param failureRate how often a step fails before its effect, and how often after it
 * @param meddling how often an operator or a callback comes just as a step starts, or between steps
 * @param padding how many spaces follow the stored input. Each step's result has a third as many.
 */
record Checkout(
        List<String> path,
        Map<String, Plan.Policy> policies,
        boolean deploys,
        int maxAttempts,
        double failureRate,
        double meddling,
        double webhookRate,
        boolean earlyCallbacks,
        boolean operatorsUndo,
        int closes,
        int padding) {

    static final String ADDED = "insure";

    private static final String LAST = "ship";
    private static final String UNDO = "undo-";

    static Checkout draw(EventLoop dice, Plan plan) {
        List<String> path = new ArrayList<>(List.of("reserve", "charge", LAST));
        path.add(dice.random.nextInt(path.size()), ADDED);
        boolean mixed = dice.chance(0.5);
        Map<String, Plan.Policy> policies = new TreeMap<>();
        for (String step : path) {
            for (String name : hasUndo(step) ? List.of(step, undoOf(step)) : List.of(step)) {
                policies.put(name, mixed ? dice.oneOf(List.of(Plan.Policy.values())) : plan.policy());
            }
        }
        return new Checkout(
                path,
                policies,
                dice.chance(0.4),
                dice.oneOf(List.of(1, 2, 3, 20, 20)),
                dice.oneOf(List.of(0.0, 0.1, 0.3)),
                dice.oneOf(List.of(0.0, 0.1, 0.4)),
                dice.oneOf(List.of(0.0, 0.0, 0.5)),
                dice.chance(0.3),
                dice.chance(0.5),
                dice.oneOf(List.of(0, 0, 3)),
                dice.oneOf(List.of(0, Write.MAX_HEADER_BYTES)));
    }

    Codec<String> inputCodec() {
        return padded(padding);
    }

    Codec<String> stepCodec() {
        return padded(padding / 3);
    }

    private static Codec<String> padded(int spaces) {
        return Codec.of(text -> (text + " ".repeat(spaces)).getBytes(UTF_8), bytes -> new String(bytes, UTF_8).strip());
    }

    static boolean hasUndo(String step) {
        return !step.equals(LAST);
    }

    static String undoOf(String step) {
        return UNDO + step;
    }

    static boolean isUndo(String name) {
        return name.startsWith(UNDO);
    }

    /** Returns the step that an undo undoes, or else the step itself. */
    static String stepOf(String name) {
        return isUndo(name) ? name.substring(UNDO.length()) : name;
    }

    List<String> path(boolean deployed) {
        return path.stream().filter(step -> deployed || !step.equals(ADDED)).toList();
    }

    List<String> before(String step) {
        return path.subList(0, path.indexOf(step));
    }

    List<String> after(String step) {
        return path.subList(path.indexOf(step) + 1, path.size());
    }
}
