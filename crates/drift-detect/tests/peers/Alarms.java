import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import moa.classifiers.core.driftdetection.ChangeDetector;
import moa.options.ClassOption;
import moa.options.OptionHandler;

/**
 * Runs one of MOA's detectors on series of losses: java -cp moa.jar Alarms.java FILE DETECTOR...
 *
 * <p>FILE has a series of 0 and 1 on each line. For each detector and series, the output has a line
 * with a letter for each row: d for drift, w for warning, s for stable. Standard error gets the time
 * of an update once the JVM has warmed up.
 */
public class Alarms {
    public static void main(String[] arguments) throws Exception {
        List<String> series = Files.readAllLines(Path.of(arguments[0]));
        for (String name : List.of(arguments).subList(1, arguments.length)) {
            long rows = 0;
            for (String losses : series) {
                System.out.println(signals(name, losses));
                rows += losses.length();
            }
            long fastest = Long.MAX_VALUE;
            for (int repeat = 0; repeat < 10; repeat++) {
                long spent = 0;
                for (String losses : series) {
                    ChangeDetector detector = build(name);
                    long start = System.nanoTime();
                    for (int row = 0; row < losses.length(); row++) {
                        detector.input(losses.charAt(row) - '0');
                    }
                    spent += System.nanoTime() - start;
                }
                fastest = Math.min(fastest, spent);
            }
            System.err.printf("%s: %.1f ns a row%n", name, (double) fastest / rows);
        }
    }

    static ChangeDetector build(String name) throws Exception {
        Object detector = ClassOption.cliStringToObject(name, ChangeDetector.class, null);
        ((OptionHandler) detector).prepareForUse();
        return (ChangeDetector) detector;
    }

    static String signals(String name, String losses) throws Exception {
        ChangeDetector detector = build(name);
        StringBuilder signals = new StringBuilder();
        for (char loss : losses.toCharArray()) {
            detector.input(loss - '0');
            signals.append(detector.getChange() ? 'd' : detector.getWarningZone() ? 'w' : 's');
        }
        return signals.toString();
    }
}
