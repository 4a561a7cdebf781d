<?xml version="1.0" encoding="utf-8"?>
<testsuites name="pinprobe" tests="80" failures="9" errors="0" skipped="14" time="1607.9">
