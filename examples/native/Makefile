# Builds the library and its callers. README.md says what to install.
OUT ?= ../../build/native
# The folder whose include/, lib/ and bin/ have QuickJS and Dart.
TOOLS ?= ../../build/native-tools
CFLAGS ?= -O2 -Wall -Wextra
QUICKJS := -isystem $(TOOLS)/include/quickjs -L$(TOOLS)/lib/quickjs -lquickjs -lm -lpthread

all: $(addprefix $(OUT)/,c-quickjs c-javascriptcore csharp.exe dart.exe)

$(OUT)/libshkobba.so: quickjs.c shkobba.h | $(OUT)
	$(CC) $(CFLAGS) -shared -fPIC -fvisibility=hidden -s -Wl,--exclude-libs,ALL $< -o $@ $(QUICKJS)

$(OUT)/c-quickjs: main.c $(OUT)/libshkobba.so
	$(CC) $(CFLAGS) $< -o $@ -L$(OUT) -lshkobba -Wl,-rpath,'$$ORIGIN'

$(OUT)/c-javascriptcore: main.c javascriptcore.c | $(OUT)
	$(CC) $(CFLAGS) $^ -o $@ $(shell pkg-config --cflags --libs javascriptcoregtk-4.1)

$(OUT)/csharp.exe: Program.cs $(OUT)/libshkobba.so
	mcs $< -out:$@

$(OUT)/dart.exe: main.dart $(OUT)/libshkobba.so
	CI=true $(TOOLS)/bin/dart --suppress-analytics compile exe $< -o $@

$(OUT):
	mkdir -p $@
