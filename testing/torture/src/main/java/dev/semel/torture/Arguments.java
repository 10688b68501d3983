package dev.semel.torture;

import dev.semel.torture.drain.DrainPlan;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.harness.StoreKind;
import dev.semel.torture.node.Scenario;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Turns a command line into the runs that it asks for. */
final class Arguments {
    static final String USAGE = """
            Usage: scripts/torture SCENARIO [--store NAME] [--seconds N] [--seed N] [--unprotected]
                   scripts/torture drain [--store NAME] [--operations N] [--parked N] [--pairs N] [--round-operations N]

              SCENARIO       transactional, leased, gateway, kafka, ids, durable or cancel; or all, for each on every store
              --store        sqlite (the default), postgresql, mysql, mariadb or redis
              --seconds      how long the load and the faults last, from 1 to 600; 30 by default
              --seed         chooses the faults and the load; random by default
              --unprotected  the same load without Semel, which must show doubles or losses

            In a drain, two nodes work off a backlog of submitted operations, and the store is restarted meanwhile.

              --store             postgresql by default
              --operations        the size of that backlog; 100000 by default
              --parked            how many parked records lie beside it; 10000 by default
              --pairs             how many pairs of timed rounds follow, with and without the parked records; 4 by default
              --round-operations  the size of each round's backlog; 20000 by default""";

    /** The command line is not valid. */
    static final class UsageException extends RuntimeException {
        UsageException(String message) {
            super(message);
        }
    }

    private Arguments() {}

    static List<Plan> parse(List<String> arguments) {
        Iterator<String> words = arguments.iterator();
        if (!words.hasNext()) {
            throw new UsageException("Name a scenario");
        }
        String scenario = words.next();
        boolean all = scenario.equals("all");
        List<Scenario> scenarios =
                all ? List.of(Scenario.values()) : List.of(one("scenario", Scenario.values(), scenario));
        List<StoreKind> stores = all ? List.of(StoreKind.values()) : List.of(StoreKind.SQLITE);
        int seconds = 30;
        long seed = ThreadLocalRandom.current().nextInt(1_000_000);
        boolean isProtected = true;
        while (words.hasNext()) {
            String option = words.next();
            switch (option) {
                case "--store" -> stores = List.of(one("store", StoreKind.values(), value(option, words)));
                case "--seconds" -> seconds = (int) number(option, words, 1, 600);
                case "--seed" -> seed = number(option, words, 0, 1_000_000_000_000L);
                case "--unprotected" -> isProtected = false;
                default -> throw new UsageException("There is no option " + option);
            }
        }

        List<Plan> plans = new ArrayList<>();
        for (Scenario each : scenarios) {
            for (StoreKind store : stores) {
                if (store.isSql() || !each.needsSql()) {
                    // IDs come so fast that a third of the time is enough.
                    int time = all && each == Scenario.IDS ? Math.max(1, seconds / 3) : seconds;
                    plans.add(new Plan(each, store, time, seed + plans.size(), isProtected));
                }
            }
        }
        if (plans.isEmpty()) {
            throw new UsageException(
                    "The scenario " + scenario + " needs a SQL store: sqlite, postgresql, mysql or mariadb");
        }
        return plans;
    }

    /** Reads the options that follow the word {@code drain}. */
    static DrainPlan parseDrain(List<String> options) {
        StoreKind store = StoreKind.POSTGRESQL;
        int operations = 100_000;
        int parked = 10_000;
        int pairs = 4;
        int roundOperations = 20_000;
        for (Iterator<String> words = options.iterator(); words.hasNext(); ) {
            String option = words.next();
            switch (option) {
                case "--store" -> store = one("store", StoreKind.values(), value(option, words));
                case "--operations" -> operations = (int) number(option, words, 100, 1_000_000);
                case "--parked" -> parked = (int) number(option, words, 0, 100_000);
                case "--pairs" -> pairs = (int) number(option, words, 0, 20);
                case "--round-operations" -> roundOperations = (int) number(option, words, 100, 1_000_000);
                default -> throw new UsageException("A drain has no option " + option);
            }
        }
        return new DrainPlan(store, operations, parked, pairs, roundOperations);
    }

    private static <T> T one(String what, T[] choices, String name) {
        return Arrays.stream(choices)
                .filter(choice -> choice.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new UsageException("There is no " + what + " " + name));
    }

    private static String value(String option, Iterator<String> words) {
        if (!words.hasNext()) {
            throw new UsageException(option + " needs a value");
        }
        return words.next();
    }

    private static long number(String option, Iterator<String> words, long min, long max) {
        String text = value(option, words);
        long number = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : -1;
        if (number < min || number > max) {
            throw new UsageException(option + " takes a whole number from " + min + " to " + max + ", not " + text);
        }
        return number;
    }
}
