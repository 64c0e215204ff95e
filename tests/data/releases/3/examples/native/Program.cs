// Calls the bot from C#: one line of JSON on standard input, and one answer on standard output.
// In Unity, copy the class ShkobbaBot, and put the library in Assets/Plugins.
//
//   mono csharp.exe bot/shkobba.js

using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

public sealed class ShkobbaBot : IDisposable {
#if UNITY_IOS && !UNITY_EDITOR
    const string Library = "__Internal"; // iOS links plug-ins into the app.
#else
    const string Library = "shkobba";
#endif
    [DllImport(Library)] static extern IntPtr shkobba_open(byte[] script);
    [DllImport(Library)] static extern IntPtr shkobba_call(IntPtr bot, byte[] line);
    [DllImport(Library)] static extern void shkobba_close(IntPtr bot);

    IntPtr bot;

    /// <param name="script">The text of an export's shkobba.js.</param>
    public ShkobbaBot(string script) {
        bot = shkobba_open(Utf8(script));
        if (bot == IntPtr.Zero) throw new ArgumentException("This is not an export's shkobba.js.");
    }

    public string Call(string line) {
        if (bot == IntPtr.Zero) throw new ObjectDisposedException(nameof(ShkobbaBot));
        IntPtr answer = shkobba_call(bot, Utf8(line));
        if (answer == IntPtr.Zero) throw new OutOfMemoryException();
        return Marshal.PtrToStringUTF8(answer);
    }

    public void Dispose() {
        shkobba_close(bot);
        bot = IntPtr.Zero;
    }

    static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text + "\0");
}

static class Program {
    static void Main(string[] arguments) {
        Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);
        using (var bot = new ShkobbaBot(File.ReadAllText(arguments[0]))) {
            for (string line; (line = Console.ReadLine()) != null;) Console.WriteLine(bot.Call(line));
        }
    }
}
