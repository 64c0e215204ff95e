// Calls the bot from Dart: one line of JSON on standard input, and one answer on standard output.
// In Flutter, copy the class ShkobbaBot, and call it in an isolate of its own.
//
//   dart main.dart bot/shkobba.js

import 'dart:convert';
import 'dart:ffi';
import 'dart:io';

typedef _Text = Pointer<Uint8>;
typedef _Open = Pointer Function(_Text);
typedef _Call = _Text Function(Pointer, _Text);

final _library = switch (Platform.operatingSystem) {
  'ios' => DynamicLibrary.process(), // iOS links the library into the app.
  'macos' => DynamicLibrary.open('libshkobba.dylib'),
  'windows' => DynamicLibrary.open('shkobba.dll'),
  _ => DynamicLibrary.open('libshkobba.so'),
};
final _open = _library.lookupFunction<_Open, _Open>('shkobba_open');
final _call = _library.lookupFunction<_Call, _Call>('shkobba_call');
final _close = _library.lookupFunction<Void Function(Pointer), void Function(Pointer)>('shkobba_close');

// package:ffi has the same as toNativeUtf8 and toDartString. This example needs no package.
final _libc = Platform.isWindows ? DynamicLibrary.open('ucrtbase.dll') : DynamicLibrary.process();
final _malloc = _libc.lookupFunction<_Text Function(Size), _Text Function(int)>('malloc');
final _free = _libc.lookupFunction<Void Function(_Text), void Function(_Text)>('free');
final _strlen = _libc.lookupFunction<Size Function(_Text), int Function(_Text)>('strlen');

Result _withText<Result>(String text, Result Function(_Text) use) {
  final bytes = utf8.encode('$text\x00');
  final copy = _malloc(bytes.length)..asTypedList(bytes.length).setAll(0, bytes);
  final result = use(copy);
  _free(copy);
  return result;
}

class ShkobbaBot {
  Pointer _bot;

  /// [script] is the text of an export's shkobba.js.
  ShkobbaBot(String script) : _bot = _withText(script, _open) {
    if (_bot == nullptr) throw ArgumentError("This is not an export's shkobba.js.");
  }

  String call(String line) {
    if (_bot == nullptr) throw StateError('The bot is closed.');
    final answer = _withText(line, (text) => _call(_bot, text));
    if (answer == nullptr) throw const OutOfMemoryError();
    return utf8.decode(answer.asTypedList(_strlen(answer)));
  }

  void close() {
    _close(_bot);
    _bot = nullptr;
  }
}

Future<void> main(List<String> arguments) async {
  final bot = ShkobbaBot(File(arguments[0]).readAsStringSync());
  await for (final line in stdin.transform(utf8.decoder).transform(const LineSplitter())) {
    stdout.add(utf8.encode('${bot.call(line)}\n'));
  }
  bot.close();
}
