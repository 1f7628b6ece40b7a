<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="clmux.loader">
    <uses-sdk android:minSdkVersion="@ANDROID_API@"/>
    <application>
        <!-- From target SDK 31, an app can open only the vendor's libraries that it declares. -->
        <uses-native-library android:name="libOpenCL.so" android:required="false"/>
        <uses-native-library android:name="libOpenCL-pixel.so" android:required="false"/>
        <uses-native-library android:name="libOpenCL-car.so" android:required="false"/>
    </application>
</manifest>
