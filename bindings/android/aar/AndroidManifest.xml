<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="tavernkit">
  <uses-sdk android:minSdkVersion="21" />
  <uses-permission android:name="android.permission.INTERNET" />
</manifest>
